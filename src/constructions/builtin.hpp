#pragma once

#include <cstdint>
#include <memory>

#include "beliefbench/constructions/construction.hpp"

/// Each is defined in the file of its name, which opens with its theorem and its recipe.
namespace beliefbench::constructions {

std::shared_ptr<const Construction> montufar_fixed();
std::shared_ptr<const Construction> montufar_trainable();
std::shared_ptr<const Construction> gray();
std::shared_ptr<const Construction> gray_single();
std::shared_ptr<const Construction> sutskever_hinton();
std::shared_ptr<const Construction> rbm();
std::shared_ptr<const Construction> tree();
std::shared_ptr<const Construction> tree_wide();
std::shared_ptr<const Construction> discriminator();
std::shared_ptr<const Construction> lookup();
std::shared_ptr<const Construction> lookup_of_width(std::int64_t width);
std::shared_ptr<const Construction> rbm_stars();
std::shared_ptr<const Construction> tree_stars();
std::shared_ptr<const Construction> shallow_stars();

}  // namespace beliefbench::constructions
