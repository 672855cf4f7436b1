// SPDX-License-Identifier: MIT
/* Where runs live. Each is a folder named run-DAY-PID-RANDOM in a private folder of the user. */
#include "fakekfd/run/run.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "fakekfd/driver/descriptors.h"

#define FORMAT (UINT64_C(0x6b666401) << 32 | sizeof(struct fk_run))
#define SHARED_MEMORY "/dev/shm"

struct fk_run *fk_run;
char fk_run_folder[FK_ROOT_SIZE];

/* Passes over names that someone else has taken, as one user id can mean many in namespaces. */
static int find_private_folder(const char *parent, char path[FK_ROOT_SIZE],
			       struct kfdprof_error *error)
{
	auto_free char *real = realpath(parent, NULL);
	struct stat status;

	if (!real)
		return failure(error, -errno, "%s: %m", parent);
	if (strlen(real) > FK_ROOT_SIZE - 96)
		return failure(error, -ENAMETOOLONG,
			       "the name of the temporary folder is too long");
	for (int attempt = 0; attempt < 16; attempt++) {
		snprintf(path, FK_ROOT_SIZE, "%s/fakekfd-%u%s%.0d", real, geteuid(),
			 attempt ? "-" : "", attempt);
		if (mkdir(path, 0700) && errno != EEXIST)
			return failure(error, -errno, "%s: %m", path);
		if (!lstat(path, &status) && S_ISDIR(status.st_mode) &&
		    status.st_uid == geteuid() && !(status.st_mode & 077) && !access(path, W_OK))
			return 0;
	}
	return failure(error, -EACCES, "%s is not private to this user; set TMPDIR", path);
}

/* Jobs inherit a TMPDIR that their node lacks, and containers may have only /dev/shm to write to.
 */
static int find_cache(char path[FK_ROOT_SIZE], struct kfdprof_error *error)
{
	const char *chosen = getenv("TMPDIR");
	int err = find_private_folder(chosen && *chosen ? chosen : "/tmp", path, error);

	if (err && find_private_folder("/tmp", path, NULL) &&
	    find_private_folder(SHARED_MEMORY, path, NULL))
		return err;
	return 0;
}

/* Every process of a run keeps a shared lock on its state, by mapping the file that took it. */
static bool abandoned(const char *folder, pid_t creator)
{
	char path[PATH_MAX + 8];
	auto_close int fd = -1;

	if (!kill(creator, 0) || errno != ESRCH)
		return false;
	snprintf(path, sizeof(path), "%s/state", folder);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	return fd < 0 || !flock(fd, LOCK_EX | LOCK_NB);
}

/* Removes what killed runs have left. Returns the day on which the oldest live one began. */
static unsigned int sweep(DIR *runs, const char *parent)
{
	uint64_t oldest = fk_today(), day, creator;
	const struct dirent *entry;
	char path[PATH_MAX];

	while ((entry = readdir(runs))) {
		const char *name = entry->d_name;

		if (!fk_scan(&name, "run-", 10, &day) || !fk_scan(&name, "-", 10, &creator))
			continue;
		snprintf(path, sizeof(path), "%s/%s", parent, entry->d_name);
		if (abandoned(path, creator))
			fk_remove_folder(path);
		else
			oldest = MIN(oldest, day);
	}
	return oldest;
}

int fk_open_run_file(int flags, const char *format, ...)
{
	char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s/", fk_run_folder), fd;
	va_list args;

	va_start(args, format);
	vsnprintf(path + length, sizeof(path) - length, format, args);
	va_end(args);
	/* Not through our own wrapper, which would take the file for the device it stands for. */
	fd = syscall(SYS_openat, AT_FDCWD, path, flags | O_CREAT, S_ISVTX | 0600);
	if (fd < 0)
		return -errno;
	fk_untrack(fd);
	return fd;
}

static int map_state(bool create, struct kfdprof_error *error)
{
	auto_close int fd = fk_open_run_file(O_RDWR | O_CLOEXEC, "state");
	struct fk_run *run;

	if (fd < 0)
		return failure(
			error, fd, "%s: %s", fk_run_folder,
			fd == -ENOENT ? "the run has ended"
			: fd == -EACCES
				? "the run is another user's; change user before starting fakekfd"
				: strerror(-fd));
	if ((create && ftruncate(fd, sizeof(*run))) || TEMP_FAILURE_RETRY(flock(fd, LOCK_SH)))
		return failure(error, -errno, "%s/state: %m", fk_run_folder);
	run = mmap(NULL, sizeof(*run), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (run == MAP_FAILED)
		return failure(error, -errno, "%s/state: %m", fk_run_folder);
	if (create)
		run->format = FORMAT;
	if (lseek(fd, 0, SEEK_END) != sizeof(*run) || run->format != FORMAT) {
		munmap(run, sizeof(*run));
		return failure(error, -EPROTO, "%s belongs to another build of fakekfd",
			       fk_run_folder);
	}
	fk_run = run;
	return 0;
}

static int make_run_folder(const char *parent, struct kfdprof_error *error)
{
	char nodes[FK_ROOT_SIZE + 16];

	snprintf(fk_run_folder, FK_ROOT_SIZE, "%.450s/run-%u-%d-XXXXXX", parent, fk_today(),
		 getpid());
	if (!mkdtemp(fk_run_folder))
		return failure(error, -errno, "%s: %m", fk_run_folder);
	for (int depth = 0; depth < 2; depth++) {
		snprintf(nodes, sizeof(nodes), "%s/dev%s", fk_run_folder, depth ? "/dri" : "");
		if (mkdir(nodes, 0700))
			return failure(error, -errno, "%s: %m", nodes);
	}
	return map_state(true, error);
}

static void init_mutexes(void)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
	pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
	pthread_mutex_init(&fk_run->mutex, &attributes);
	for (size_t i = 0; i < FK_MAX_GPUS; i++)
		pthread_mutex_init(&fk_run->gpu_mutexes[i], &attributes);
	pthread_mutexattr_destroy(&attributes);
}

void fk_lock_shared(pthread_mutex_t *mutex)
{
	if (pthread_mutex_lock(mutex) == EOWNERDEAD)
		pthread_mutex_consistent(mutex);
}

int fk_create_run(struct kfdprof_error *error)
{
	char cache[FK_ROOT_SIZE], parent[FK_ROOT_SIZE];
	unsigned int oldest;
	DIR *runs;
	int err = find_cache(cache, error);

	if (err)
		return err;
	/* On tmpfs a mapping keeps its file's locks, which it does not on a container's overlay. */
	if (find_private_folder(SHARED_MEMORY, parent, NULL))
		strcpy(parent, cache);
	runs = opendir(parent);
	if (!runs)
		return failure(error, -errno, "%s: %m", parent);
	TEMP_FAILURE_RETRY(flock(dirfd(runs), LOCK_EX));
	oldest = sweep(runs, parent);
	err = make_run_folder(parent, error);
	closedir(runs);
	if (err) {
		fk_remove_folder(fk_run_folder);
		return err;
	}
	fk_remove_trees_before(cache, oldest);
	fk_run->creator = getpid();
	strcpy(fk_run->cache, cache);
	init_mutexes();
	return 0;
}

int fk_join_run(const char *folder, struct kfdprof_error *error)
{
	snprintf(fk_run_folder, FK_ROOT_SIZE, "%s", folder);
	return map_state(false, error);
}

void fk_leave_run(void)
{
	munmap(fk_run, sizeof(*fk_run));
	fk_run = NULL;
}
