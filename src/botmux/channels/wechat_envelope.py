"""What WeChat wraps a message in: XML, a signature and, in safe mode, AES."""

import base64
import hashlib
import os
import re
from collections.abc import Mapping
from xml.etree.ElementTree import ParseError

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7
from defusedxml.ElementTree import fromstring

from botmux.channels.remote import check_signature
from botmux.errors import BotmuxError, InvalidRequestError, UnauthenticatedError
from botmux.messages import tr

MAX_BODY_BYTES = 2**16
# WeChat pads to the length of the key, and not to AES's block size.
_PADDING = PKCS7(256)
# XML cannot hold these, and WeChat passes them on as they were typed.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def read_xml(data: bytes) -> dict[str, str]:
    """Of two fields with one name the first counts, so that a message's text cannot name another sender."""
    try:
        root = fromstring(_NOT_XML.sub("", data.decode(errors="replace")), forbid_dtd=True)
    except (ParseError, ValueError):
        raise InvalidRequestError(tr("this is not a WeChat message. Set the data format to XML")) from None
    return {field.tag: field.text or "" for field in reversed(root)}


def write_xml(**fields: str | int) -> str:
    def content(value: str | int) -> str:
        text = _NOT_XML.sub("", str(value)).replace("]]>", "]]]]><![CDATA[>")
        return text if isinstance(value, int) else f"<![CDATA[{text}]]>"

    return f"<xml>{''.join(f'<{name}>{content(value)}</{name}>' for name, value in fields.items())}</xml>"


class Envelope:
    def __init__(self, app_id: str, token: str, aes_key: str) -> None:
        """The key "none" stands for plain mode, whose signature does not cover the message."""
        self._app_id, self._token, self._cipher = app_id.encode(), token, None
        if re.fullmatch("[A-Za-z0-9]{43}", aes_key):
            key = base64.b64decode(f"{aes_key}=")
            self._cipher = Cipher(algorithms.AES(key), modes.CBC(key[:16]))
        elif aes_key != "none":
            raise BotmuxError(tr("BOTMUX_WECHAT_AES_KEY is not an EncodingAESKey of 43 letters and digits."))

    def _signature(self, *parts: str) -> str:
        return hashlib.sha1("".join(sorted((self._token, *parts))).encode(errors="replace")).hexdigest()

    def check(self, query: Mapping[str, str], now: float, sealed: str = "") -> None:
        timestamp, given = query.get("timestamp", ""), query.get("msg_signature" if sealed else "signature", "")
        check_signature(given, self._signature(timestamp, query.get("nonce", ""), sealed), timestamp, now)

    def open(self, query: Mapping[str, str], body: bytes, now: float) -> dict[str, str]:
        """In compatible mode the message is there in the clear too, unsigned. That copy is never read."""
        self.check(query, now)
        fields = read_xml(body)
        if not self._cipher:
            return fields
        if not (sealed := fields.get("Encrypt")):
            raise UnauthenticatedError(tr("the message is not encrypted. Choose safe mode in the account's settings"))
        self.check(query, now, sealed)
        return read_xml(self.decrypt(sealed))

    def decrypt(self, sealed: str) -> bytes:
        """Inside are 16 random bytes, the message's length in 4, the message, and the account's AppID."""
        assert self._cipher
        decryptor, unpadder = self._cipher.decryptor(), _PADDING.unpadder()
        try:
            plain = unpadder.update(decryptor.update(base64.b64decode(sealed)) + decryptor.finalize())
            plain += unpadder.finalize()
        except ValueError:
            plain = b""
        end = 20 + int.from_bytes(plain[16:20])
        if plain[end:] != self._app_id:
            raise UnauthenticatedError(tr("the message is not for this BOTMUX_WECHAT_APP_ID and BOTMUX_WECHAT_AES_KEY"))
        return plain[20:end]

    def seal(self, xml: str, now: int) -> str:
        if not self._cipher:
            return xml
        data, encryptor, padder = xml.encode(), self._cipher.encryptor(), _PADDING.padder()
        plain = padder.update(os.urandom(16) + len(data).to_bytes(4) + data + self._app_id) + padder.finalize()
        sealed, nonce = base64.b64encode(encryptor.update(plain) + encryptor.finalize()).decode(), os.urandom(8).hex()
        signature = self._signature(str(now), nonce, sealed)
        return write_xml(Encrypt=sealed, MsgSignature=signature, TimeStamp=now, Nonce=nonce)
