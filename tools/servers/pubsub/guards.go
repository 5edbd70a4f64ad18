package main

import (
	"bytes"
	"context"
	"encoding/base64"
	"strings"
	"sync"

	pb "cloud.google.com/go/pubsub/v2/apiv1/pubsubpb"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

type topic struct {
	sync.Mutex
	name  string
	fault struct {
		Code         codes.Code
		Every, Times int
		Containing   string
	}
	counts struct {
		Requests   int `json:"requests"`
		Compressed int `json:"compressed"`
		Refused    int `json:"refused"`
		Stored     int `json:"stored"`
	}
}

var topics sync.Map

func topicNamed(name string) *topic {
	found, _ := topics.LoadOrStore(name, &topic{name: name})
	return found.(*topic)
}

func guardPublishing(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	publish, isPublish := request.(*pb.PublishRequest)
	if !isPublish {
		return next(ctx, request)
	}
	if problem := brokenLimit(publish.Messages); problem != "" {
		return nil, status.Error(codes.InvalidArgument, problem)
	}
	t := topicNamed(publish.Topic)
	t.Lock()
	defer t.Unlock()
	t.counts.Requests++
	if grpc.ServerTransportStreamFromContext(ctx).(interface{ RecvCompress() string }).RecvCompress() == "gzip" {
		t.counts.Compressed++
	}
	if t.counts.Refused < t.fault.Times && t.counts.Requests%t.fault.Every == 0 {
		for _, message := range publish.Messages {
			if bytes.Contains(message.Data, []byte(t.fault.Containing)) {
				t.counts.Refused++
				return nil, status.Error(t.fault.Code, "Refused on request: "+t.fault.Containing)
			}
		}
	}
	reply, err := next(ctx, request)
	if err == nil {
		t.counts.Stored += len(publish.Messages)
	}
	return reply, err
}

func brokenLimit(messages []*pb.PubsubMessage) string {
	if len(messages) == 0 || len(messages) > 1000 {
		return "A request holds 1 to 1000 messages"
	}
	for _, message := range messages {
		switch {
		case message.OrderingKey != messages[0].OrderingKey:
			return "A request has one ordering key"
		case len(message.OrderingKey) > 1024:
			return "The ordering key is too long"
		case len(message.Data) == 0 && len(message.Attributes) == 0:
			return "A message is empty"
		case len(message.Attributes) > 100:
			return "Too many attributes"
		}
		for name, value := range message.Attributes {
			if name == "" || len(name) > 256 || len(value) > 1024 || strings.HasPrefix(strings.ToLower(name), "goog") {
				return "An attribute is invalid"
			}
		}
	}
	return ""
}

// Lets in the self-signed tokens of the service account `tailrace@…`, without checking the signature.
func requireToken(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
	parts := strings.Split(strings.Join(metadata.ValueFromIncomingContext(ctx, "authorization"), ""), ".")
	if len(parts) == 3 {
		claims, _ := base64.RawURLEncoding.DecodeString(parts[1])
		if bytes.Contains(claims, []byte(`"iss":"tailrace@`)) {
			return next(ctx, request)
		}
	}
	return nil, status.Error(codes.Unauthenticated, "Request had invalid authentication credentials")
}
