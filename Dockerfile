FROM debian:trixie-slim

# Mesa and LLVM come with Chromium's packages, but a headless browser draws without them.
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      ca-certificates chromium-headless-shell curl fonts-liberation fonts-noto-color-emoji \
      fonts-wqy-microhei python3-venv \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* /usr/share/icons \
      /usr/lib/*/libLLVM* /usr/lib/*/libgallium* /usr/lib/*/libz3.* /usr/lib/*/dri

# The dependencies have a layer of their own, which a change to the source leaves in the cache.
COPY pyproject.toml constraints.txt /usr/src/deskcert/
WORKDIR /usr/src/deskcert
RUN python3 -m venv /opt/deskcert \
 && python3 -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb"))["project"]; print(*p["dependencies"], *(r for name, extra in p["optional-dependencies"].items() if name != "dev" for r in extra), sep="\n")' \
      > requirements.txt \
 && /opt/deskcert/bin/pip install --no-cache-dir -c constraints.txt -r requirements.txt

COPY . .
RUN /opt/deskcert/bin/pip install --no-cache-dir --no-deps . \
 && install -m 755 entrypoint.sh /entrypoint.sh

# Nothing is kept under HOME, which GitHub replaces.
ENV PATH=/opt/deskcert/bin:$PATH \
    DESKCERT_BROWSER=/usr/bin/chromium-headless-shell \
    LANG=C.UTF-8
WORKDIR /work
ENTRYPOINT ["/entrypoint.sh"]
CMD []
