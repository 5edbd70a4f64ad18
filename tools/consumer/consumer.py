"""Decodes framed messages with Confluent's deserialisers. See consumer.ts."""

import base64
import datetime
import decimal
import json
import pathlib
import sys
import tempfile

from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.schema_registry.confluent import meta_pb2
from confluent_kafka.schema_registry.confluent.type import decimal_pb2
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer
from confluent_kafka.serialization import SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, timestamp_pb2, wrappers_pb2
from google.type import date_pb2, timeofday_pb2
from grpc_tools import protoc

# The files that a registry has built in, under the names that it knows them by.
BUILT_IN = {
    "google/protobuf/descriptor.proto": descriptor_pb2,
    "google/protobuf/timestamp.proto": timestamp_pb2,
    "google/protobuf/wrappers.proto": wrappers_pb2,
    "google/type/date.proto": date_pb2,
    "google/type/timeofday.proto": timeofday_pb2,
    "confluent/meta.proto": meta_pb2,
    "confluent/type/decimal.proto": decimal_pb2,
}


def message_class(source):
    """Compiles a schema with protoc, and returns the class of its first message."""
    built_in = descriptor_pb2.FileDescriptorSet()
    for name, module in BUILT_IN.items():
        file = built_in.file.add()
        module.DESCRIPTOR.CopyToProto(file)
        file.name = name
    with tempfile.TemporaryDirectory() as folder:
        path = pathlib.Path(folder)
        (path / "in").write_bytes(built_in.SerializeToString())
        (path / "schema.proto").write_text(source)
        flags = [f"-I{path}", f"--descriptor_set_in={path / 'in'}", f"-o{path / 'out'}", "--include_imports"]
        if protoc.main(["protoc", *flags, "schema.proto"]) != 0:
            raise ValueError(f"protoc refuses:\n{source}")
        files = descriptor_pb2.FileDescriptorSet.FromString((path / "out").read_bytes()).file
    pool = descriptor_pool.DescriptorPool()
    for file in files:
        pool.Add(file)
    name = f"{files[-1].package}.{files[-1].message_type[0].name}".lstrip(".")
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def from_protobuf(value):
    if not hasattr(value, "DESCRIPTOR"):
        return value
    if value.DESCRIPTOR.full_name == "confluent.type.Decimal":
        return decimal.Decimal(f"{int.from_bytes(value.value, 'big', signed=True)}E-{value.scale}")

    def read(field):
        held = getattr(value, field.name)
        if field.is_repeated:
            return [from_protobuf(item) for item in held]
        return None if field.has_presence and not value.HasField(field.name) else from_protobuf(held)

    return {field.name: read(field) for field in value.DESCRIPTOR.fields}


def to_json(value):
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    if isinstance(value, (datetime.date, datetime.time)):
        return value.isoformat()
    raise TypeError(type(value))


def main():
    request = json.load(sys.stdin)
    registry = SchemaRegistryClient({"url": request["registryUrl"]})
    avro = AvroDeserializer(registry)
    protobuf = {}
    for message in request["messages"]:
        data = base64.b64decode(message["base64"])
        context = SerializationContext(message["topic"], message["part"])
        schema_id = request.get("readerId") or int.from_bytes(data[1:5], "big")
        schema = registry.get_schema(schema_id)
        if schema.schema_type == "PROTOBUF":
            if schema_id not in protobuf:
                protobuf[schema_id] = ProtobufDeserializer(message_class(schema.schema_str))
            value = from_protobuf(protobuf[schema_id](data, context))
        else:
            value = avro(data, context)
        print(json.dumps(value, default=to_json))


main()
