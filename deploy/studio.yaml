# The studio in a container: docker compose -f deploy/studio.yaml up. It prints its token, unless AKHAR_TOKEN sets one.
name: akhar-studio

services:
  studio:
    image: akhar
    pull_policy: build
    build: {context: .., dockerfile: deploy/Dockerfile}
    command: [serve, --listen, "0.0.0.0:7860", --workspace, /workspace]
    environment: [AKHAR_TOKEN]
    ports: ["127.0.0.1:7860:7860"]
    volumes: ["workspace:/workspace"]
    read_only: true
    tmpfs: ["/tmp:mode=1777"]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    restart: unless-stopped

volumes:
  workspace:
