#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

#include "beliefbench/constructions/construction.hpp"

namespace beliefbench {

/// The closed sets of values that columns hold, and their names in files. docs/results.md says what each means.

/// From best to worst.
enum class Status { kOk, kUnresolved, kAboveTolerance, kUnsupported, kTooLarge, kTimeout, kFailed, kPending };

enum class NetworkKind { kUnknown, kFeedForward, kJoint };

struct NotUniversal {
  bool operator==(const NotUniversal&) const = default;
};
/// The first, if the construction has no network of this size.
using BoundOfShape = std::variant<std::monostate, NotUniversal, CountingBound>;

/// The values of `precision` that ask for a search: among all formats, or fixed point alone.
inline constexpr const char* kMinimalPrecision = "minimal";
inline constexpr const char* kMinimalFixedPrecision = "minimal-fixed";
inline bool searches_precision(std::string_view asked) {
  return asked == kMinimalPrecision || asked == kMinimalFixedPrecision;
}

/// The first of each list is what a column holds until it is measured.
template <class Value>
inline constexpr std::array<std::pair<Value, std::string_view>, 0> kValueNames;

template <class Value, std::size_t kCount>
constexpr auto value_names(const std::pair<Value, std::string_view> (&names)[kCount]) {
  return std::to_array(names);
}

template <>
inline constexpr auto kValueNames<Status> = value_names<Status>({{Status::kPending, ""},
                                                                 {Status::kOk, "ok"},
                                                                 {Status::kUnresolved, "unresolved"},
                                                                 {Status::kAboveTolerance, "above-tolerance"},
                                                                 {Status::kUnsupported, "unsupported"},
                                                                 {Status::kTooLarge, "too-large"},
                                                                 {Status::kTimeout, "timeout"},
                                                                 {Status::kFailed, "failed"}});
template <>
inline constexpr auto kValueNames<NetworkKind> = value_names<NetworkKind>({{NetworkKind::kUnknown, ""},
                                                                           {NetworkKind::kFeedForward, "feed-forward"},
                                                                           {NetworkKind::kJoint, "joint"}});
template <>
inline constexpr auto kValueNames<std::optional<SizeOrigin>> =
    value_names<std::optional<SizeOrigin>>({{std::nullopt, ""},
                                            {SizeOrigin::kPaper, "paper"},
                                            {SizeOrigin::kExtension, "extension"},
                                            {SizeOrigin::kProject, "project"},
                                            {SizeOrigin::kRefuted, "refuted"},
                                            {SizeOrigin::kUser, "user"}});
template <>
inline constexpr auto kValueNames<std::optional<NetworkShape>> =
    value_names<std::optional<NetworkShape>>({{std::nullopt, ""},
                                              {NetworkShape::kOneHiddenLayer, "one-hidden-layer"},
                                              {NetworkShape::kRbm, "rbm"},
                                              {NetworkShape::kDeepNarrow, "deep-narrow"},
                                              {NetworkShape::kAnyWidth, "any-width"},
                                              {NetworkShape::kOther, "other"}});
template <>
inline constexpr auto kValueNames<SearchLimit> = value_names<SearchLimit>({{SearchLimit::kNone, ""},
                                                                           {SearchLimit::kTime, "time"},
                                                                           {SearchLimit::kIterations, "iterations"},
                                                                           {SearchLimit::kRequest, "request"}});
template <>
inline constexpr auto kValueNames<BoundOfShape> =
    value_names<BoundOfShape>({{std::monostate(), ""},
                               {NotUniversal(), "none"},
                               {CountingBound::kLayers, "layers"},
                               {CountingBound::kHiddenUnitsFixed, "hidden-fixed"},
                               {CountingBound::kHiddenUnitsTrainable, "hidden-trainable"},
                               {CountingBound::kHiddenUnitsRbm, "hidden-rbm"}});

template <class Value>
concept NamedValue = !kValueNames<Value>.empty();

template <NamedValue Value>
std::string name_of(const Value& value) {
  return std::string(std::ranges::find(kValueNames<Value>, value, [](const auto& each) { return each.first; })->second);
}

}  // namespace beliefbench
