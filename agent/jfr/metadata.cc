#include "agent/jfr/metadata.h"

#include <ctime>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "agent/jfr/byte_buffer.h"

namespace spanprof::agent::jfr {
namespace {

// The JDK reads a chunk's metadata only if its id differs from the previous chunk's, so the id
// follows from the schema. The JDK's own count up from 1, and these are far from them.
uint64_t MetadataIdOf(std::span<const Type> schema) {
  std::string layout;
  for (const Type& type : schema) {
    absl::StrAppend(&layout, type.name, int{type.id});
    for (const Field& field : type.fields)
      absl::StrAppend(&layout, field.name, int{field.type}, static_cast<int>(field.encoding));
  }
  return 0x5350'0000 + (std::hash<std::string>()(layout) % 0x1000'0000);
}

struct Element {
  std::string_view name;
  std::vector<std::pair<std::string, std::string>> attributes = {};
  std::vector<Element> children = {};
};

std::string IdText(TypeId id) { return absl::StrCat(static_cast<int>(id)); }

void Annotate(Element& element, std::string_view label, std::vector<Annotation> annotations) {
  if (!label.empty()) annotations.insert(annotations.begin(), {kLabel, {label}});
  for (const Annotation& annotation : annotations) {
    Element child{"annotation", {{"class", IdText(annotation.type)}}};
    for (size_t i = 0; i < annotation.values.size(); ++i) {
      child.attributes.emplace_back(
          annotation.type == kCategory ? absl::StrCat("value-", i) : "value", annotation.values[i]);
    }
    element.children.push_back(std::move(child));
  }
}

// A flag that is false is left out: the JDK takes any flag that is present as true.
Element Describe(const Type& type, bool annotated) {
  Element element{"class", {{"id", IdText(type.id)}, {"name", std::string(type.name)}}};
  if (type.kind == TypeKind::kEvent) element.attributes.emplace_back("superType", "jdk.jfr.Event");
  if (type.kind == TypeKind::kSimpleValue) element.attributes.emplace_back("simpleType", "true");
  if (type.kind == TypeKind::kAnnotation) {
    element.attributes.emplace_back("superType", "java.lang.annotation.Annotation");
  }
  for (const Field& field : type.fields) {
    Element child{"field", {{"name", std::string(field.name)}, {"class", IdText(field.type)}}};
    if (field.encoding == Encoding::kPooled) child.attributes.emplace_back("constantPool", "true");
    if (field.encoding == Encoding::kArray) child.attributes.emplace_back("dimension", "1");
    if (annotated) Annotate(child, field.label, field.annotations);
    element.children.push_back(std::move(child));
  }
  if (annotated) Annotate(element, type.label, type.annotations);
  return element;
}

class TreeEncoder {
 public:
  std::string Encode(const Element& root, uint64_t id) && {
    Write(root);
    ByteBuffer event;
    event.Event(kMetadataEvent, [&] {
      event.Long(0).Long(0).Long(id);
      event.Long(indices_.size()).Bytes(strings_.view()).Bytes(tree_.view());
    });
    return std::string(event.view());
  }

 private:
  void Write(const Element& element) {
    WriteText(element.name);
    tree_.Long(element.attributes.size());
    for (const auto& [key, value] : element.attributes) {
      WriteText(key);
      WriteText(value);
    }
    tree_.Long(element.children.size());
    for (const Element& child : element.children) Write(child);
  }

  void WriteText(std::string_view text) {
    const auto [entry, added] = indices_.try_emplace(text, indices_.size());
    if (added) strings_.String(text);
    tree_.Long(entry->second);
  }

  absl::flat_hash_map<std::string_view, size_t> indices_;
  ByteBuffer strings_;
  ByteBuffer tree_;
};

std::string EncodeMetadata(std::span<const Type> schema, bool full) {
  Element metadata{"metadata"};
  for (const Type& type : schema) {
    if (full || type.kind == TypeKind::kValue || type.kind == TypeKind::kSimpleValue) {
      metadata.children.push_back(Describe(type, full));
    }
  }
  const std::time_t now = std::time(nullptr);
  std::tm local{};
  localtime_r(&now, &local);
  const Element region{"region",
                       {{"locale", "en_US"}, {"gmtOffset", absl::StrCat(local.tm_gmtoff * 1000)}}};
  return TreeEncoder().Encode({"root", {}, {std::move(metadata), region}}, MetadataIdOf(schema));
}

}  // namespace

std::string FullMetadata(std::span<const Type> schema) { return EncodeMetadata(schema, true); }

std::string MinimalMetadata(std::span<const Type> schema) { return EncodeMetadata(schema, false); }

}  // namespace spanprof::agent::jfr
