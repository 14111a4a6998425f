/* The kernel's two tables of addresses: kallsyms and printk_formats. Look-ups are thread-safe. */
#pragma once

#include "lib/block.h"
#include "lib/span.h"
#include "lib/text.h"

struct symbol_table;
struct string_table;

struct kernel_symbol {
	uint64_t address;
	struct span name; /* raw */
};

/* Parses the text of /proc/kallsyms, and takes over the reference to it. */
struct symbol_table *symbol_table_new(struct block *text);

/* Whether its text went on past LIMIT_KERNEL_SYMBOLS entries. */
bool symbol_table_is_cut(const struct symbol_table *table);

/* @table may be NULL. */
void symbol_table_free(struct symbol_table *table);

/* The nearest symbol at or below @address; NULL before the first and past the last. */
const struct kernel_symbol *symbol_table_find(struct symbol_table *table, uint64_t address);

/*
 * Appends the raw name of the module that has the symbol at @address, or "[kernel]". Returns false
 * if there is no such symbol.
 */
bool symbol_table_module(struct symbol_table *table, uint64_t address, struct text *name);

/* The symbol called @name, or NULL. Goes through them all. */
const struct kernel_symbol *symbol_table_find_name(const struct symbol_table *table,
						   struct span name);

/* Every symbol, in no particular order. */
const struct kernel_symbol *symbol_table_all(const struct symbol_table *table, size_t *count);

/* Parses the text of printk_formats, which it changes, and takes over the reference to it. */
struct string_table *string_table_new(struct block *text);

/* Whether its text went on past LIMIT_KERNEL_SYMBOLS entries. */
bool string_table_is_cut(const struct string_table *table);

/* @table may be NULL. */
void string_table_free(struct string_table *table);

/* The raw string at @address, without one final newline, or NULL. */
const struct span *string_table_find(const struct string_table *table, uint64_t address);
