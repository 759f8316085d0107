# Build from the repository's root: docker build -f deploy/Dockerfile -t akhar .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /akhar ./cmd/akhar

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /akhar /akhar
COPY --from=build /src/LICENSE /src/fonts/bundled/*-OFL.txt /licenses/
USER 65532:65532
# The image has no writable folder: mount one at /tmp.
ENV HOME=/tmp
ENTRYPOINT ["/akhar"]
