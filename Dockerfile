FROM python:3.13-slim AS build
COPY . /src
RUN python -m venv /opt/fakecp && /opt/fakecp/bin/pip install --no-cache-dir --constraint /src/constraints.txt /src

FROM python:3.13-slim
COPY --from=build /opt/fakecp /opt/fakecp
RUN useradd --uid 10001 fakecp && install -d -o fakecp /data
USER 10001
VOLUME /data
EXPOSE 6443
ENTRYPOINT ["/opt/fakecp/bin/fakecp", "up", "--host=0.0.0.0", "--port=6443", "--kubeconfig=/data/kubeconfig"]
