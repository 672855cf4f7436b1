// SPDX-License-Identifier: MIT
#include "tools/shared/output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "common/api.h"

int output_make_folders(const char *path, struct kfdprof_error *error)
{
	auto_free char *prefix = strdup(path);
	size_t length = 0;

	if (!prefix)
		return no_memory(error);
	do {
		length += strspn(path + length, "/");
		length += strcspn(path + length, "/");
		prefix[length] = '\0';
		if (mkdir(prefix, 0777) && errno != EEXIST)
			return failure(error, -errno, "cannot create the folder %s: %m", prefix);
		prefix[length] = path[length];
	} while (path[length]);
	return 0;
}

static char *candidate(const char *folder, const char *name, unsigned int attempt)
{
	struct utsname host;
	char prefix[sizeof(host.nodename) + 16] = "";
	char *path;

	uname(&host);
	*strchrnul(host.nodename, '/') = '\0';
	if (attempt == 1)
		snprintf(prefix, sizeof(prefix), "%s_", host.nodename);
	else if (attempt)
		snprintf(prefix, sizeof(prefix), "%s.%u_", host.nodename, attempt);
	return asprintf(&path, "%s/%s%d_%s", folder, prefix, getpid(), name) < 0 ? NULL : path;
}

static int create(const char *folder, const char *name, bool is_folder, char **out,
		  struct kfdprof_error *error)
{
	for (unsigned int attempt = 0;; attempt++) {
		char *path = candidate(folder, name, attempt);
		int result;

		if (!path)
			return no_memory(error);
		result = is_folder ? mkdir(path, 0777)
				   : open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		if (result >= 0) {
			*out = path;
			return result;
		}
		result = errno == EEXIST ? 0 : failure(error, -errno, "cannot create %s: %m", path);
		free(path);
		if (result)
			return result;
	}
}

int output_create_file(const char *folder, const char *name, char **path,
		       struct kfdprof_error *error)
{
	return create(folder, name, false, path, error);
}

int output_create_folder(const char *folder, const char *name, char **path,
			 struct kfdprof_error *error)
{
	return create(folder, name, true, path, error);
}
