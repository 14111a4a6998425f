/* The start of a cut or damaged snappy block, which libsnappy will not give. */
#pragma once

#include "lib/block.h"

/* Decodes into @plain up to a cut or a bad element, and returns how many bytes that gave. */
size_t unsnap_salvage(const struct block *packed, struct block *plain);
