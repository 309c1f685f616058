FROM python:3.13-slim AS build
COPY . /src
RUN python -m venv /opt/fakecp && /opt/fakecp/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

FROM python:3.13-slim
COPY --from=build /opt/fakecp /opt/fakecp
RUN useradd --uid 10001 fakecp && install -d -o fakecp -m 700 /data
ENV PATH=/opt/fakecp/bin:$PATH FAKECP_KUBECONFIG=/data/kubeconfig
USER 10001
VOLUME /data
EXPOSE 6443
HEALTHCHECK --interval=5s CMD ["fakecp", "clock"]
ENTRYPOINT ["fakecp", "up", "--host=0.0.0.0", "--allow-remote", "--port=6443", "--tls-name=fakecp", \
    "--data=/data/cluster.db", "--kubeconfig=/data/kubeconfig"]
