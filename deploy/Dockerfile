# From the repository's root: docker build --file deploy/Dockerfile --tag footnotes .
# Chromium's sandbox needs deploy/seccomp.json at run time, and no capability. See docs/deploying.md.

FROM docker.io/library/debian:bookworm-slim AS base
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates python3 tzdata \
 && rm -rf /var/lib/apt/lists/*

FROM base AS build
RUN apt-get update \
 && apt-get install --yes --no-install-recommends python3-venv
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/footnotes \
 && /opt/footnotes/bin/pip install --no-cache-dir --constraint requirements.lock \
      '.[apprise,browser,mcp,postgres]'

FROM base
# Playwright's driver needs libatomic1.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends chromium fonts-dejavu-core libatomic1 tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --home-dir /data --no-create-home --shell /usr/sbin/nologin footnotes \
 && install --directory --owner footnotes --group footnotes --mode 700 /data
COPY --from=build /opt/footnotes /opt/footnotes

ENV PATH=/opt/footnotes/bin:$PATH \
    FOOTNOTES_HOME=/data \
    FOOTNOTES_ACQUISITION__BROWSER_ISOLATION=sandboxed \
    FOOTNOTES_SERVER__LISTEN=0.0.0.0:8470
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8470

HEALTHCHECK --interval=30s --timeout=10s --start-period=60s \
  CMD ["python3", "-I", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8470); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
# tini reaps the processes that Chromium leaves behind.
ENTRYPOINT ["tini", "--", "footnotes"]
CMD ["serve"]
