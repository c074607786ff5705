"""The roles that callers have, and the one that each admin call asks for in its proto."""

from typing import Literal

from google.protobuf.descriptor import MethodDescriptor

from botmux.v1 import roles_pb2

Role = Literal["anyone", "client", "service", "viewer", "agent", "editor", "admin"]
# Each may do all that those before it may.
STAFF_ROLES: tuple[Role, ...] = ("viewer", "agent", "editor", "admin")


def is_at_least(role: Role, least: Role) -> bool:
    return role in STAFF_ROLES[STAFF_ROLES.index(least) :]


def number_of(role: str) -> roles_pb2.Role.ValueType:
    return roles_pb2.Role.Value(f"ROLE_{role.upper()}")


def role_of(number: int) -> Role | None:
    return next((role for role in STAFF_ROLES if number_of(role) == number), None)


def least_role_of(method: MethodDescriptor) -> Role:
    return role_of(method.GetOptions().Extensions[roles_pb2.least_role]) or "admin"
