# The search page, which keeps its collection fresh. See docs/service.md.
FROM python:3.11-slim

COPY requirements.txt /src/
RUN pip install --no-cache-dir --requirement /src/requirements.txt
COPY . /src
RUN pip install --no-cache-dir --no-deps /src \
    && useradd --uid 1000 --no-create-home --home-dir /data blogspider \
    && install --directory --owner blogspider --mode 700 /data

# The collection, and the engine and model that the first run downloads, all go under this user's home.
USER blogspider
ENV BLOGSPIDER_HOME=/data/collection
WORKDIR /data
VOLUME /data

EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "-c", \
    "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8000/health')"]
ENTRYPOINT ["blogspider"]
# --allow-host keeps the check against DNS rebinding, which listening on every address would turn off.
CMD ["serve", "--refresh", "--host", "0.0.0.0", "--allow-host", "localhost"]
