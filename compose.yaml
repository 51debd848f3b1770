# blogspider, Elasticsearch and Kibana for one machine, all on loopback. See docs/service.md.
name: blogspider

services:
  blogspider:
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 1m
    environment:
      ELASTICSEARCH_URL: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: elastic
      ELASTICSEARCH_PASSWORD: ${ELASTIC_PASSWORD}
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - data:/data
    depends_on:
      elasticsearch:
        condition: service_healthy

  elasticsearch:
    image: elasticsearch:8.19.3
    restart: unless-stopped
    environment:
      discovery.type: single-node
      # Without a password, any web page could erase the indices through the published port.
      xpack.security.enabled: "true"
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?put it in .env, as docs/service.md shows}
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
      # Through a pipe, since any account can read a process's arguments.
      test: >-
        echo "user = elastic:$$ELASTIC_PASSWORD" |
        curl --fail --silent --config - "localhost:9200/_cluster/health?wait_for_status=yellow"
      interval: 5s
      retries: 60

  # Kibana refuses to run as `elastic`, and its own account starts with no password.
  kibana-account:
    image: elasticsearch:8.19.3
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD}
    entrypoint: [bash, -c]
    command:
      - >-
        curl --fail --silent --show-error --config <(echo "user = elastic:$$ELASTIC_PASSWORD")
        --header 'content-type: application/json' --data @- <<< "{\"password\": \"$$ELASTIC_PASSWORD\"}"
        http://elasticsearch:9200/_security/user/kibana_system/_password
    depends_on:
      elasticsearch:
        condition: service_healthy

  kibana:
    image: kibana:8.19.3
    restart: unless-stopped
    environment:
      ELASTICSEARCH_HOSTS: http://elasticsearch:9200
      ELASTICSEARCH_USERNAME: kibana_system
      ELASTICSEARCH_PASSWORD: ${ELASTIC_PASSWORD}
      TELEMETRY_OPTIN: "false"
    ports:
      - "127.0.0.1:5601:5601"
    depends_on:
      kibana-account:
        condition: service_completed_successfully
    healthcheck:
      test: ["CMD", "curl", "--fail", "--silent", "http://localhost:5601/api/status"]
      interval: 5s
      retries: 60

volumes:
  data:
  indices:
