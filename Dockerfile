# Any base with Debian's or Ubuntu's apt, and Node 24 with npm. The state lock's addon needs glibc.
ARG BASE_IMAGE=node:24-trixie-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /opt/tailrace
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY tsconfig.json rolldown.config.js ./
COPY src src
COPY sinks sinks
RUN npm run build && npm prune --omit=dev --ignore-scripts --no-audit --no-fund
# The one install script that is needed. It downloads the Pulsar addon from Apache, or from a mirror.
ARG PULSAR_ADDON_MIRROR=
RUN npm_config_pulsar_binary_host_mirror="${PULSAR_ADDON_MIRROR}" \
  npm explore pulsar-client -- npm run install
# Drops what only compilers, debuggers and other systems read.
RUN find node_modules -type f \( -name '*.d.ts' -o -name '*.d.[cm]ts' -o -name '*.map' \) -delete \
  && find node_modules -path '*/prebuilds/*' -prune ! -name 'linux-*' -exec rm -r {} + \
  && chmod -R a+rX,go-w .

FROM ${BASE_IMAGE}
LABEL org.opencontainers.image.title="Tailrace" \
  org.opencontainers.image.description="Change data capture from MySQL and MariaDB" \
  org.opencontainers.image.licenses="Apache-2.0"
# The ids are those of Debezium Server's user, so that its volumes can be read and written.
# Group 0 is also what OpenShift gives to the user that it picks.
RUN apt-get update \
  && apt-get install --yes --no-install-recommends ca-certificates tini \
  && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
  && groupadd --gid 185 tailrace \
  && useradd --system --uid 185 --gid 0 --groups tailrace --home-dir /debezium tailrace \
  && mkdir -p /debezium/config /node_modules \
  && install -d -o 185 -g 0 -m 775 /debezium/data \
  && ln -s /opt/tailrace/dist/src/cli/main.js /usr/local/bin/tailrace \
  # Node looks here last, so a module that is mounted anywhere can import 'tailrace'.
  && ln -s /opt/tailrace /node_modules/tailrace
COPY --from=build /opt/tailrace/node_modules /opt/tailrace/node_modules
COPY --from=build /opt/tailrace/package.json /opt/tailrace/
COPY --from=build /opt/tailrace/dist /opt/tailrace/dist
COPY LICENSE /opt/tailrace/

# Unlike QUARKUS_HTTP_HOST, this gives way to the user's file.
ENV NODE_ENV=production IMAGE_DEFAULTS=-Dquarkus.http.host=0.0.0.0
USER 185
WORKDIR /debezium
RUN node /opt/tailrace/dist/src/container/load-all.js

VOLUME /debezium/data
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=10s --start-period=60s --retries=4 \
  CMD ["node", "/opt/tailrace/dist/src/container/health-check.js"]
# As process 1, Node would ignore each signal that it has no handler for, such as during start-up.
ENTRYPOINT ["tini", "-s", "--", "tailrace"]
CMD ["run"]
