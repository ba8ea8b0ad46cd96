FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts
COPY . .
# Packing builds.
RUN npm pack && npm install --global --prefix /opt/waypost ./waypost-*.tgz

FROM node:22-bookworm-slim
COPY --from=build /opt/waypost /opt/waypost
ENV PATH=/opt/waypost/bin:$PATH WAYPOST_DATA=/data WAYPOST_HOST=0.0.0.0 PORT=4310
RUN install -d -o node -g node -m 700 /data
USER node
VOLUME /data
EXPOSE 4310
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/api/ready`).then((response) => process.exit(response.ok ? 0 : 1))"]
ENTRYPOINT ["waypost"]
CMD ["serve"]
