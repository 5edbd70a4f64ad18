# A shop in MySQL, captured into Kafka: `docker compose up --build --wait`. See docs/deployment.md.
# The passwords are for a trial, so every port is published on loopback only.
name: tailrace

services:
  tailrace:
    build: .
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    restart: unless-stopped
    # Docker's own 10 s would end just as Tailrace's wait for the sink does.
    stop_grace_period: 30s
    environment:
      DB_PASSWORD: trial-capture
    volumes:
      - ./examples/compose/config:/debezium/config:ro
      - state:/debezium/data
    ports: ['127.0.0.1:8080:8080']
    depends_on:
      mysql: { condition: service_healthy }
      kafka: { condition: service_healthy }

  mysql:
    image: mysql:8.4
    command: [--gtid-mode=ON, --enforce-gtid-consistency=ON]
    environment:
      MYSQL_ROOT_PASSWORD: trial-root
    volumes:
      - ./examples/compose/shop.sql:/docker-entrypoint-initdb.d/shop.sql:ro
      - mysql:/var/lib/mysql
    ports: ['127.0.0.1:3306:3306']
    healthcheck:
      # Over TCP, on which the server does not listen until the scripts have run.
      test: [CMD, mysqladmin, ping, --host=127.0.0.1]
      interval: 3s
      retries: 60

  kafka:
    image: apache/kafka:4.1.0
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_LISTENERS: INSIDE://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    volumes:
      - kafka:/var/lib/kafka/data
    ports: ['127.0.0.1:9092:9092']
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, 'kafka:19092', --list]
      interval: 10s
      timeout: 30s
      retries: 18

volumes:
  state:
  mysql:
  kafka:
