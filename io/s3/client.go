package s3

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"gopkg.in/ini.v1"
)

const (
	// maxRequests is the most that are under way at once. Each takes a connection's memory.
	maxRequests     = 24
	defaultAttempts = 10
	// silence is how long a connection may move no byte before it is taken for lost.
	silence = time.Minute
	// roleVariable lets credentials be asked of an instance's metadata service.
	roleVariable = "PIPE_S3_INSTANCE_ROLE"
)

// A client is the way to an endpoint.
type client struct {
	minio.Core
	keysFrom string // where its credentials were found, if anywhere
	attempts int
	turns    chan struct{}
	answered atomic.Bool // the endpoint has been heard from
}

// shared returns the process's client, whose connections all its requests use.
var shared = sync.OnceValues(newClient)

func newClient() (*client, error) {
	profile, err := readProfile()
	if err != nil {
		return nil, err
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), profile["endpoint_url"], "https://s3.amazonaws.com"))
	if err != nil || endpoint.Scheme != "http" && endpoint.Scheme != "https" || endpoint.Host == "" || endpoint.User != nil || strings.Trim(endpoint.Path, "/") != "" {
		return nil, errors.New("AWS_ENDPOINT_URL, or the profile's endpoint_url, must be of the form https://host or http://host:port")
	}
	c := &client{turns: make(chan struct{}, maxRequests)}
	if c.attempts, err = strconv.Atoi(cmp.Or(os.Getenv("AWS_MAX_ATTEMPTS"), profile["max_attempts"], strconv.Itoa(defaultAttempts))); err != nil || c.attempts < 1 {
		return nil, errors.New("AWS_MAX_ATTEMPTS, or the profile's max_attempts, must be a whole number from 1 up")
	}
	opts := &minio.Options{
		Secure: endpoint.Scheme == "https", Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), profile["region"]),
		MaxRetries: 1, // its retries end with the headers, and ours cover the body too
	}
	if opts.Creds, c.keysFrom, err = findKeys(); err != nil {
		return nil, err
	}
	if opts.Transport, err = newTransport(opts.Secure, cmp.Or(os.Getenv("AWS_CA_BUNDLE"), profile["ca_bundle"])); err != nil {
		return nil, err
	}
	if c.Client, err = minio.New(endpoint.Host, opts); err != nil {
		return nil, err
	}
	c.SetS3EnableDualstack(false) // as in Amazon's own tools
	return c, nil
}

// readProfile returns the settings of the user's profile. A fault in a file is not
// quoted, here or in findKeys, since its line may hold a secret.
func readProfile() (map[string]string, error) {
	home, _ := os.UserHomeDir() // without one, there is no file
	path := cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config"))
	file, err := ini.LoadSources(ini.LoadOptions{Loose: true, AllowNestedValues: true}, path)
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read as AWS settings", path)
	}
	section := "default"
	if name := os.Getenv("AWS_PROFILE"); name != "" && name != section {
		section = "profile " + name
	}
	return file.Section(section).KeysHash(), nil
}

// findKeys returns the first credentials that are set, and says where. With none,
// requests are not signed, which suits a public bucket.
func findKeys() (_ *credentials.Credentials, from string, _ error) {
	type source struct {
		name     string
		provider credentials.Provider
		named    bool // by the user, so that it must have keys
	}
	sources := []source{
		{"AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY", &credentials.EnvAWS{}, os.Getenv("AWS_ACCESS_KEY_ID") != ""},
		{fmt.Sprintf("the AWS profile %q", cmp.Or(os.Getenv("AWS_PROFILE"), "default")), &credentials.FileAWSCredentials{}, os.Getenv("AWS_PROFILE") != ""},
	}
	if os.Getenv(roleVariable) == "1" {
		sources[1].named = false // it may only set the region
		sources = append(sources, source{"the instance's role", &credentials.IAM{Client: &http.Client{Timeout: 10 * time.Second}}, true})
	}
	for _, s := range sources {
		renewed := credentials.New(s.provider)
		switch v, err := renewed.GetWithContext(nil); {
		case err == nil && v.AccessKeyID != "" && v.SecretAccessKey != "" && v.Expiration.IsZero():
			return credentials.NewStaticV4(v.AccessKeyID, v.SecretAccessKey, v.SessionToken), s.name, nil
		case err == nil && v.AccessKeyID != "" && v.SecretAccessKey != "":
			return renewed, s.name, nil
		case s.named:
			return nil, "", fmt.Errorf("no complete credentials could be had from %s", s.name)
		}
	}
	return credentials.NewStatic("", "", "", credentials.SignatureAnonymous), "", nil
}

func newTransport(secure bool, bundle string) (*http.Transport, error) {
	t, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	if secure && bundle != "" {
		pem, _ := os.ReadFile(bundle) // it then has none
		if t.TLSClientConfig.RootCAs = x509.NewCertPool(); !t.TLSClientConfig.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("no certificate can be read from the CA bundle %s", bundle)
		}
	}
	dial := t.DialContext
	t.MaxIdleConnsPerHost = maxRequests
	t.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return impatient{conn}, nil
	}
	return t, nil
}

// An impatient connection fails once it has been silent for too long.
type impatient struct{ net.Conn }

func (c impatient) Read(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silence)) // if it is closed, Read says so
	return c.Conn.Read(p)
}

func (c impatient) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(silence)) // which also puts off that of a waiting Read
	return c.Conn.Write(p)
}
