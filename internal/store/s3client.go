package store

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

// iamVariable opts in to a role's credentials, which can mean asking the instance metadata service.
const iamVariable = "AKHAR_AWS_IAM"

// newS3Client sets a client up from the AWS_* variables and files.
func newS3Client() (*minio.Client, error) {
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" ||
		endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		// The value is not repeated, in case it holds a secret.
		return nil, errors.New("AWS_ENDPOINT_URL must be http://HOST[:PORT] or https://HOST[:PORT]")
	}
	creds, err := findCredentials()
	if err != nil {
		return nil, err
	}
	secure := endpoint.Scheme == "https"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	if bundle := os.Getenv("AWS_CA_BUNDLE"); bundle != "" {
		pem, err := os.ReadFile(bundle)
		if err != nil {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("AWS_CA_BUNDLE: %s holds no certificate", bundle)
		}
	}
	return minio.New(endpoint.Host, &minio.Options{
		Creds:      creds,
		Secure:     secure,
		Transport:  transport,
		Region:     cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
		MaxRetries: 1, // s3.retry does the retrying, downloads included
	})
}

// findCredentials stands in for minio's chain, which turns anonymous when it finds nothing.
func findCredentials() (*credentials.Credentials, error) {
	sources := []*credentials.Credentials{credentials.NewEnvAWS(), credentials.NewFileAWSCredentials("", "")}
	if os.Getenv(iamVariable) == "1" {
		sources = append(sources, credentials.NewIAM(""))
	}
	for _, source := range sources {
		// An error from a malformed file could quote a secret, so it is not passed on.
		if value, err := source.GetWithContext(nil); err == nil && value.AccessKeyID != "" && value.SecretAccessKey != "" {
			return source, nil
		}
	}
	return nil, errors.New("no S3 credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, " +
		"or a profile in ~/.aws/credentials, or " + iamVariable + "=1 to use this machine's role")
}
