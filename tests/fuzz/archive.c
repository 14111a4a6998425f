/* The unpacker. An input is an archive or a compressed file. */
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/extract.h"
#include "lib/folder_tree.h"
#include "tests/fuzz/harness.h"

/* A few bytes can unpack to gigabytes. A file that outgrows this fails as on a full disk. */
#define MOST_FILE_BYTES (1 << 20)

static int check_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
	(void)path;
	(void)type;
	(void)place;
	REQUIRE(S_ISDIR(status->st_mode) ||
		(S_ISREG(status->st_mode) && !(status->st_mode & (S_ISUID | S_ISGID | S_IXUSR))));
	return 0;
}

static void extract_with_little_room(struct input *input, int folder)
{
	struct extract_report report = { 0 };
	struct rlimit usual;

	signal(SIGXFSZ, SIG_IGN);
	REQUIRE(!getrlimit(RLIMIT_FSIZE, &usual));
	REQUIRE(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){ MOST_FILE_BYTES, usual.rlim_max }));

	struct error *error = extract(input, "archive", folder, NULL, &report);

	REQUIRE(!setrlimit(RLIMIT_FSIZE, &usual));
	if (take_error(error))
		return;
	REQUIRE(take_error(extract_explain_damage(&report, "archive")) == !!report.damage);
	REQUIRE(take_error(extract_explain_left_out(&report, "archive")) == !!report.left_out);
}

void fuzz_archive(const uint8_t *data, size_t size)
{
	struct inputs inputs;
	struct input *input;

	if (!extract_fits(data, MIN(size, 512)))
		return;
	write_file("archive", data, size);
	inputs_init(&inputs);
	REQUIRE(!inputs_add(&inputs, "archive", &input));
	REQUIRE(!mkdir("outer", 0700) && !mkdir("outer/inner", 0700));

	const int folder = open("outer/inner", O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	extract_with_little_room(input, folder);
	close(folder);
	inputs_free(&inputs);
	nftw("outer", check_entry, 16, FTW_PHYS);
	/* That the outer folder is then empty shows that nothing was written beside the inner. */
	REQUIRE(folder_tree_remove(AT_FDCWD, "outer/inner") && !rmdir("outer"));
}
