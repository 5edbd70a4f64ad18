apiVersion: v2
name: tailrace
description: A change-data-capture gateway from MySQL and MariaDB that runs Debezium Server configurations
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.27.0-0'
keywords: [cdc, mysql, mariadb, debezium, kafka]
