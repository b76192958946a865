# The web server and the workers run this one image. Build it from the repository's root.
FROM python:3.11-slim AS build
ARG EXTRAS=s3
WORKDIR /source
COPY . .
RUN python -m venv /opt/pixelproof \
 && /opt/pixelproof/bin/pip install --no-cache-dir --only-binary :all: --constraint constraints.txt ".[${EXTRAS}]"

FROM python:3.11-slim
COPY --from=build /opt/pixelproof /opt/pixelproof
# A fixed id, because every machine must own the files of a shared store.
RUN useradd --uid 10001 --create-home pixelproof \
 && install --directory --owner pixelproof --mode 700 /data /store
ENV PATH=/opt/pixelproof/bin:$PATH PIXELPROOF_HOME=/data PIXELPROOF_STORE=/store PIXELPROOF_LOG_FORMAT=json
USER 10001
WORKDIR /data
EXPOSE 8000
ENTRYPOINT ["pixelproof"]
CMD ["serve", "--no-worker", "--host", "0.0.0.0"]
