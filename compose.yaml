# Elasticsearch and Kibana for one machine. There is no sign-in, so both listen on loopback only.
#
#   docker compose up --detach --wait
#   export ELASTICSEARCH_URL=http://127.0.0.1:9200
#   blogspider run SEEDS && blogspider kibana http://127.0.0.1:5601
name: blogspider

services:
  elasticsearch:
    image: elasticsearch:8.19.3
    environment:
      discovery.type: single-node
      xpack.security.enabled: "false"
      xpack.ml.enabled: "false"
      # The defaults are percentages, which would stop a large disk with plenty of room left.
      cluster.routing.allocation.disk.watermark.low: 2gb
      cluster.routing.allocation.disk.watermark.high: 1gb
      cluster.routing.allocation.disk.watermark.flood_stage: 500mb
      ES_JAVA_OPTS: -Xms1g -Xmx1g
    ports:
      - "127.0.0.1:9200:9200"
    volumes:
      - indices:/usr/share/elasticsearch/data
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://localhost:9200/_cluster/health?wait_for_status=yellow"]
      interval: 5s
      retries: 60

  kibana:
    image: kibana:8.19.3
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      TELEMETRY_OPTIN: "false"
    ports:
      - "127.0.0.1:5601:5601"
    depends_on:
      elasticsearch:
        condition: service_healthy
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://localhost:5601/api/status"]
      interval: 5s
      retries: 60

volumes:
  indices:
