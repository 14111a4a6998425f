/*
 * Decodes one raw snappy block. The library will not give the start of a cut or damaged block, and
 * version 1.1.9 takes twice as long on call streams.
 */
#pragma once

#include <stdbool.h>

#include "lib/block.h"

/* Returns whether @packed is a whole, valid block that fills @plain exactly. */
bool unsnap_whole(const struct block *packed, struct block *plain);

/* Decodes up to a cut or a bad element, and returns how many bytes that gave. */
size_t unsnap_salvage(const struct block *packed, struct block *plain);
