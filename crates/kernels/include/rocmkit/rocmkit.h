// Everything but the tile layer.
#pragma once

#include "rocmkit/block.h"
#include "rocmkit/float.h"
#include "rocmkit/pack.h"
