/* Binary search over anything that can be numbered. */
#pragma once

#include <stddef.h>

/*
 * The first of the places 0 to @count - 1 at which @is_before is false, or else @count. It is an
 * expression in the variable @at, which this declares, and must be true up to some place only.
 */
#define BISECT(at, count, is_before)                                                               \
	({                                                                                         \
		size_t bisect_low = 0, bisect_high = (count);                                      \
                                                                                                   \
		while (bisect_low < bisect_high) {                                                 \
			const size_t at = bisect_low + (bisect_high - bisect_low) / 2;             \
                                                                                                   \
			if (is_before)                                                             \
				bisect_low = (at) + 1;                                             \
			else                                                                       \
				bisect_high = (at);                                                \
		}                                                                                  \
		bisect_low;                                                                        \
	})
