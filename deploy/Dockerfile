# Build from the repository's root: docker build -f deploy/Dockerfile -t akhar .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /akhar ./cmd/akhar && mkdir /workspace

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /akhar /akhar
COPY --from=build /src/LICENSE /src/fonts/bundled/*-OFL.txt /licenses/
COPY --from=build --chown=65532:65532 /workspace /workspace
USER 65532:65532
# Mount a writable folder at /tmp, and for the studio a volume at /workspace.
ENV HOME=/tmp
ENTRYPOINT ["/akhar"]
