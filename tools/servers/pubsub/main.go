// Google's pstest, behind the limits and faults that it lacks. It prints its addresses as JSON:
// one in plain text, one with TLS that wants a token, and one through which tests steer it.
package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"sync"

	pb "cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"cloud.google.com/go/pubsub/v2/pstest"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	_ "google.golang.org/grpc/encoding/gzip"
)

const (
	anyPort              = "127.0.0.1:0"
	requestBytes         = 10_000_000
	streamsPerConnection = 100
)

var store = pstest.NewServerWithAddress(anyPort)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func serve(address string, options ...grpc.ServerOption) (*grpc.Server, string) {
	server := grpc.NewServer(append(options,
		grpc.MaxRecvMsgSize(requestBytes),
		grpc.MaxConcurrentStreams(streamsPerConnection),
		grpc.ChainUnaryInterceptor(guardPublishing))...)
	pb.RegisterPublisherServer(server, &store.GServer)
	pb.RegisterSubscriberServer(server, &store.GServer)
	listener := must(net.Listen("tcp", address))
	go server.Serve(listener)
	return server, listener.Addr().String()
}

func main() {
	// Started only for its certificate, which is made out to 127.0.0.1.
	issuer := httptest.NewTLSServer(nil)
	issuer.Close()
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})

	plain, plainAddress := serve(anyPort)
	_, secureAddress := serve(anyPort,
		grpc.Creds(credentials.NewServerTLSFromCert(&issuer.TLS.Certificates[0])),
		grpc.UnaryInterceptor(requireToken))

	var crashing sync.Mutex
	handle("/crash", func(*topic, *http.Request) any {
		crashing.Lock()
		defer crashing.Unlock()
		plain.Stop()
		plain, _ = serve(plainAddress)
		return nil
	})
	handle("/create", func(t *topic, _ *http.Request) any {
		return must(store.GServer.CreateTopic(context.Background(), &pb.Topic{Name: t.name}))
	})
	handle("/fail", func(t *topic, request *http.Request) any {
		t.Lock()
		defer t.Unlock()
		return json.NewDecoder(request.Body).Decode(&t.fault)
	})
	handle("/counts", func(t *topic, _ *http.Request) any {
		t.Lock()
		defer t.Unlock()
		return t.counts
	})
	handle("/messages", func(t *topic, _ *http.Request) any {
		found := []map[string]any{}
		for _, m := range store.Messages() {
			if m.Topic == t.name {
				found = append(found, map[string]any{"key": m.OrderingKey, "data": m.Data, "attributes": m.Attributes})
			}
		}
		return found
	})

	control := must(net.Listen("tcp", anyPort))
	json.NewEncoder(os.Stdout).Encode([]string{plainAddress, secureAddress, control.Addr().String(), string(certificate)})
	log.Fatal(http.Serve(control, nil))
}

func handle(path string, answer func(*topic, *http.Request) any) {
	http.HandleFunc(path, func(reply http.ResponseWriter, request *http.Request) {
		json.NewEncoder(reply).Encode(answer(topicNamed(request.URL.Query().Get("topic")), request))
	})
}
