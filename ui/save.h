/*
 * Writing a file from the browser: asks for its name, asks again before replacing one, then works
 * in the background.
 */
#pragma once

#include "ui/browser.h"

/* Exports the selection. */
void transfer_export(struct browser *browser);

/* Saves the string or blob that is value @number, from 1, of the event at @ordinal. */
void transfer_value(struct browser *browser, uint64_t ordinal, uint64_t number);

/* Returns whether a file is being written, and says so. */
bool transfer_is_in_the_way(struct browser *browser);

void transfer_update(struct browser *browser);
void transfer_free(struct browser *browser);
