// SPDX-License-Identifier: MIT
#include "tests/support/test.h"

#include <err.h>
#include <ftw.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <zlib.h>

/* Keeps @memory reachable, so that leak checkers report only the product's leaks. */
static void *keep(void *memory)
{
	static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	static size_t count, capacity;
	static void **kept;

	pthread_mutex_lock(&mutex);
	if (!memory || array_reserve(kept, capacity, count + 1))
		errx(1, "out of memory");
	kept[count++] = memory;
	pthread_mutex_unlock(&mutex);
	return memory;
}

printf_like(1, 0) static char *text_of_list(const char *format, va_list args)
{
	char *text;

	return keep(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *text_of(const char *format, ...)
{
	va_list args;
	char *text;

	va_start(args, format);
	text = text_of_list(format, args);
	va_end(args);
	return text;
}

const char *required_env(const char *name)
{
	const char *value = getenv(name);

	if (!value || !*value)
		errx(2, "%s is not set: run this program through make", name);
	return value;
}

static int remove_entry(const char *path, const struct stat *status unused_arg, int type unused_arg,
			struct FTW *walk unused_arg)
{
	return remove(path);
}

static char *scratch_root;
static pid_t scratch_owner;

static void remove_scratch(void)
{
	if (getpid() == scratch_owner)
		nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static char *make_unique_dir(const char *parent)
{
	char *path = text_of("%s/kfdprof-test-XXXXXX", parent);

	if (!mkdtemp(path))
		err(1, "%s", path);
	return path;
}

const char *scratch_dir(void)
{
	if (!scratch_root) {
		scratch_root = make_unique_dir(getenv("TMPDIR") ?: "/tmp");
		scratch_owner = getpid();
		atexit(remove_scratch);
	}
	return make_unique_dir(scratch_root);
}

char *read_whole_file(const char *path, size_t *size)
{
	enum {
		CHUNK = 1 << 16
	};
	gzFile file = gzopen(path, "rbe");
	size_t used = 0, capacity = 0;
	char *data = NULL;
	int got;

	if (!file)
		err(1, "%s", path);
	do {
		if (array_reserve(data, capacity, used + CHUNK + 1))
			errx(1, "out of memory");
		got = gzread(file, data + used, CHUNK);
		if (got < 0)
			errx(1, "cannot read %s", path);
		used += got;
	} while (got);
	gzclose(file);
	data[used] = '\0';
	if (size)
		*size = used;
	return keep(realloc(data, used + 1));
}

void write_whole_file(const char *path, const void *data, size_t size)
{
	char *folder = text_of("%s", path);
	FILE *file;

	for (char *slash = strchr(folder + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		mkdir(folder, 0755);
		*slash = '/';
	}
	file = fopen(path, "we");
	if (!file || fwrite(data, 1, size, file) != size || fclose(file))
		err(1, "%s", path);
}

struct outcome run_shell(const char *format, ...)
{
	const char *dir = scratch_dir();
	char *argv[] = { "sh", "-c", NULL, NULL };
	va_list args;
	pid_t child;
	int status;

	va_start(args, format);
	argv[2] = text_of("PATH='%s':$PATH; exec >'%s/out' 2>'%s/err'; %s", build_path("bin"), dir,
			  dir, text_of_list(format, args));
	va_end(args);
	if (posix_spawn(&child, "/bin/sh", NULL, NULL, argv, environ) ||
	    waitpid(child, &status, 0) != child)
		errx(1, "cannot run %s", argv[2]);
	return (struct outcome){
		.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
		.out = read_whole_file(text_of("%s/out", dir), NULL),
		.err = read_whole_file(text_of("%s/err", dir), NULL),
	};
}

unsigned int occurrences(const char *text, const char *part)
{
	unsigned int count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}
