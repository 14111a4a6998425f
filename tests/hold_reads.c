/*
 * Preloaded into the program, this stops the index at a known place. While the file $HOLD_FILE
 * exists, any thread but the first waits before it reads the byte at $HOLD_OFFSET of a file.
 */
#include <poll.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

static ssize_t held_read(int descriptor, void *bytes, size_t size, off64_t offset)
{
	const char *file = getenv("HOLD_FILE"), *place = getenv("HOLD_OFFSET");

	while (file && place && syscall(SYS_gettid) != getpid() &&
	       strtoull(place, NULL, 10) - (unsigned long long)offset < size && !access(file, F_OK))
		poll(NULL, 0, 5);
	return preadv64(descriptor, &(struct iovec){ bytes, size }, 1, offset);
}

ssize_t pread64(int descriptor, void *bytes, size_t size, off64_t offset)
{
	return held_read(descriptor, bytes, size, offset);
}

ssize_t pread(int descriptor, void *bytes, size_t size, off_t offset)
{
	return held_read(descriptor, bytes, size, offset);
}
