// SPDX-License-Identifier: MIT
/*
 * The cache of trees. Each is named tree-DAY-HASH after its contents. Symbolic links lead there
 * from hashes of what went into it, which are quick to work out but may differ needlessly.
 */
#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <sys/file.h>

#include "fakekfd/tree/writer.h"

unsigned int fk_today(void)
{
	return time(NULL) / (24 * 60 * 60);
}

static int remove_entry(const char *path, const struct stat *status unused_arg, int type unused_arg,
			struct FTW *walk unused_arg)
{
	remove(path);
	return 0;
}

void fk_remove_folder(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

void fk_remove_trees_before(const char *cache, unsigned int day)
{
	DIR *folder = opendir(cache);
	const struct dirent *entry;
	char path[PATH_MAX];
	uint64_t built;

	if (!folder)
		return;
	while ((entry = readdir(folder))) {
		const char *name = entry->d_name;

		if (!fk_scan(&name, "tree-", 10, &built) || built >= day)
			continue;
		snprintf(path, sizeof(path), "%s/%s", cache, entry->d_name);
		fk_remove_folder(path);
	}
	closedir(folder);
}

#define HASH(hash, value) fk_hash(hash, &(value), sizeof(value))

static uint64_t hash_hardware(const struct fk_machine *machine)
{
	/* The build sums up the sources that shape a tree, so that builds never mix theirs. */
	uint64_t hash = fk_hash(machine->capture_hash, FK_TREE_SOURCES, sizeof(FK_TREE_SOURCES));

	hash = HASH(hash, machine->cpu_count);
	for (uint32_t i = 0; i < machine->card_count; i++) {
		const struct fk_card *card = &machine->cards[i];
		uint64_t shown[] = { card->pci_domain, card->pci_location, card->partition_mode,
				     card->unique_id,  card->hive_id,	   card->virtual_function };

		hash = HASH(hash, shown);
	}
	return fk_hash(hash, machine->gpus, machine->gpu_count * sizeof(*machine->gpus));
}

static uint64_t hash_topology(const struct fk_machine *machine)
{
	bool shown[] = { machine->driver.shows_capability2, machine->driver.partition_unique_ids };

	return HASH(hash_hardware(machine), shown);
}

static uint64_t hash_devices(const struct fk_machine *machine)
{
	uint32_t shown[] = { machine->driver.interface, machine->driver.hardware_scheduler,
			     machine->host.kfd_node == FK_MISSING };
	uint64_t hash = HASH(HASH(hash_hardware(machine), shown), machine->driver.module_version);

	for (uint32_t i = 0; i < machine->card_count; i++) {
		bool has[] = { fk_has_ptl(machine, &machine->cards[i]),
			       machine->cards[i].render_nodes == FK_MISSING };

		hash = HASH(hash, has);
	}
	return hash;
}

/* One process builds, beside the final name; any others wait for it. */
static int build(const struct fk_machine *machine, const char *root,
		 void (*write_tree)(struct fk_writer *writer))
{
	char partial[FK_ROOT_SIZE + 8], lock_path[FK_ROOT_SIZE + 8];
	struct fk_writer writer = { .machine = machine, .root = partial };
	auto_close int lock = -1;

	snprintf(lock_path, sizeof(lock_path), "%s.lock", root);
	snprintf(partial, sizeof(partial), "%s.part", root);
	lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)))
		return -errno;
	if (access(root, F_OK)) {
		fk_remove_folder(partial);
		write_tree(&writer);
		if (!writer.err && rename(partial, root))
			writer.err = -errno;
		fk_remove_folder(partial);
	}
	flock(lock, LOCK_UN); /* another thread may have forked, and shared the descriptor */
	return writer.err;
}

static int name_tree(char path[FK_ROOT_SIZE], const char *cache, uint64_t hash, const char *suffix)
{
	return snprintf(path, FK_ROOT_SIZE, "%s/tree-%u-%016" PRIx64 "%s", cache, fk_today(), hash,
			suffix) < FK_ROOT_SIZE
		       ? 0
		       : -ENAMETOOLONG;
}

static int find(const struct fk_machine *machine, const char *cache, uint64_t hash,
		void (*write_tree)(struct fk_writer *writer), char root[FK_ROOT_SIZE])
{
	struct fk_writer rehearsal = { .machine = machine, .root = "" };
	char link[FK_ROOT_SIZE];
	int err = name_tree(link, cache, hash, ".link");

	memset(root, 0, FK_ROOT_SIZE);
	if (err || (readlink(link, root, FK_ROOT_SIZE - 1) > 0 && !access(root, F_OK)))
		return err;
	write_tree(&rehearsal);
	err = rehearsal.err ?: name_tree(root, cache, rehearsal.sum, "");
	err = err ?: build(machine, root, write_tree);
	return err ?: symlink(root, link) && errno != EEXIST ? -errno : 0;
}

int fk_find_trees(const struct fk_machine *machine, const char *cache, struct fk_trees *trees,
		  struct kfdprof_error *error)
{
	int err = find(machine, cache, hash_devices(machine), fk_write_devices, trees->devices);

	strcpy(trees->topology, trees->devices);
	if (!err && fk_has_kfd(machine))
		err = find(machine, cache, hash_topology(machine), fk_write_topology,
			   trees->topology);
	if (err)
		return failure(error, err, "cannot build the machine's files in %s: %s", cache,
			       strerror(-err));
	return 0;
}
