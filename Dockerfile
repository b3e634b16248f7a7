FROM python:3.11-slim

COPY pyproject.toml constraints.txt README.md LICENSE /source/
COPY app /source/app
COPY docs /source/docs
COPY engine /source/engine
COPY static /source/static
COPY templates /source/templates
RUN pip install --no-cache-dir -c /source/constraints.txt '/source[postgres,dask]' \
    && rm -r /source \
    && useradd --create-home --uid 1000 oddsmith \
    && install -d -o oddsmith -m 700 /data

USER oddsmith
ENV ODDSMITH_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
CMD ["oddsmith", "serve", "--host", "0.0.0.0"]
