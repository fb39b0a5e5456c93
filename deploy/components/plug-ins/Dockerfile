# From the project's root: docker build -f deploy/components/plug-ins/Dockerfile -t orrery-examples:0.1.0 .
FROM python:3.12-slim
WORKDIR /orrery
COPY protos/src protos/src
COPY python-client python-client
RUN pip install --no-cache-dir ./python-client
COPY examples examples
USER 10001
