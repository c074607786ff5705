# Two images, from the top of the repository:
#   docker build -f deploy/Dockerfile --target serve -t botmux .
#   docker build -f deploy/Dockerfile --target build -t botmux-build .
# `--secret id=pip,src=pip.conf` gives pip its settings, such as an index, and leaves them out of the image.

# Any Debian with Python 3.11 and its venv module.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS base
ENV PATH=/opt/botmux/bin:$PATH PYTHONUNBUFFERED=1 LANG=C.UTF-8 HOME=/tmp
# A new Docker volume takes its owner from the folder that it is mounted on.
RUN groupadd --gid 10001 botmux \
 && useradd --uid 10001 --gid 10001 --no-create-home --home-dir /tmp --shell /usr/sbin/nologin botmux \
 && install -d -o botmux -g botmux /data
WORKDIR /data

# The lists stand apart from the code, so that a change of the code installs no library again.
FROM base AS lists
WORKDIR /source
COPY pyproject.toml requirements.lock deploy/dependencies.py ./
RUN mkdir /lists && cp requirements.lock /lists/ \
 && python3 dependencies.py serving >/lists/serving.txt \
 && python3 dependencies.py building >/lists/building.txt

FROM base AS serving-libraries
COPY --from=lists /lists /opt/lists
RUN --mount=type=secret,id=pip,target=/etc/pip.conf \
    python3 -m venv /opt/botmux \
 && pip install --no-cache-dir -c /opt/lists/requirements.lock -r /opt/lists/serving.txt

FROM serving-libraries AS building-libraries
# LightGBM's wheel needs the system's OpenMP.
RUN apt-get update && apt-get install --yes --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
RUN --mount=type=secret,id=pip,target=/etc/pip.conf \
    pip install --no-cache-dir -c /opt/lists/requirements.lock -r /opt/lists/building.txt

FROM serving-libraries AS package
COPY . /source
RUN --mount=type=secret,id=pip,target=/etc/pip.conf \
    chmod -R a+rX /source \
 && pip install --no-cache-dir --no-deps --prefix /package /source \
 && install -m 755 /source/deploy/put-content /package/bin/

FROM building-libraries AS build
COPY --from=package /package /opt/botmux
# On the volume: a model is downloaded and exported once, and releases share its files by hard link.
ENV BOTMUX_CACHE=/data/cache
USER 10001:10001
ENTRYPOINT ["botmux"]
CMD ["build", "/data/bot", "--candidate"]

FROM serving-libraries AS serve
COPY --from=package /package /opt/botmux
USER 10001:10001
EXPOSE 50051 8051 8052
ENTRYPOINT ["botmux"]
CMD ["serve", "/data/bot", "--no-build", "--host=0.0.0.0", "--http-port=8051", "--json-logs"]
