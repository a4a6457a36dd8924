#pragma once

constexpr float bias = 2;
