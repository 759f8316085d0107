# NATS, MinIO and workers on one machine. docs/cluster.md shows how to run it.
name: akhar

x-akhar: &akhar
  image: akhar
  pull_policy: build
  build: {context: .., dockerfile: deploy/Dockerfile}
  read_only: true
  tmpfs: ["/tmp:mode=1777"]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on: [nats, minio]
  environment:
    AWS_ENDPOINT_URL: http://minio:9000
    AWS_ACCESS_KEY_ID: akhar
    AWS_SECRET_ACCESS_KEY: &s3-secret ${AWS_SECRET_ACCESS_KEY:?set it to a new password of 8 characters or more}
    NATS_TOKEN: &nats-token ${NATS_TOKEN:?set it to a new password}

services:
  nats:
    image: nats:2.11
    command: [--jetstream, --store_dir, /data, --auth, *nats-token]
    ports: ["127.0.0.1:4222:4222"]
    restart: unless-stopped

  minio:
    image: minio/minio:RELEASE.2025-01-20T14-49-07Z
    command: [server, /data]
    environment:
      MINIO_ROOT_USER: akhar
      MINIO_ROOT_PASSWORD: *s3-secret
      MINIO_BROWSER: "off"
    ports: ["127.0.0.1:9000:9000"]
    volumes: ["minio:/data"]
    restart: unless-stopped

  worker:
    <<: *akhar
    command: [worker, --nats, "nats://nats:4222", --jobs, "1"]
    deploy: {replicas: 2}
    stop_grace_period: 20s
    restart: unless-stopped

  # For single commands: docker compose run --rm akhar synth …
  akhar:
    <<: *akhar
    profiles: [command]

volumes:
  minio:
