// SPDX-License-Identifier: MIT
/*
 * Collectors take turns through an advisory lock on the GPU's render node. Unlike a file under
 * /tmp or /run, that is the same file for every user, job and service, whoever may use the GPU
 * may lock it, and there is nothing to create or to leave behind.
 */
#include <fcntl.h>

#include "libkfdprof/kfd/holds.h"

static int set_file_lock(int fd, short type)
{
	struct flock whole_file = { .l_type = type, .l_whence = SEEK_SET };

	return fcntl(fd, F_OFD_SETLK, &whole_file) ? -errno : 0;
}

static int take_turn(struct kfdprof_gpu *gpu, struct kp_hold *turn, struct kfdprof_error *error)
{
	int err;

	if (turn->refs)
		return 0;
	turn->fd = kp_gpu_open_render_node(gpu, error);
	if (turn->fd < 0)
		return turn->fd;
	err = set_file_lock(turn->fd, F_WRLCK);
	if (err == -EAGAIN || err == -EACCES)
		return failure(error, -EBUSY, "another process is collecting on node %u",
			       gpu->info.node);
	if (err)
		return failure(error, err, "cannot lock renderD%u: %m", gpu->info.render_minor);
	return 0;
}

/* Closing is not enough while a child that is about to exec shares the descriptor. */
static int drop_turn(struct kfdprof_gpu *gpu unused_arg, struct kp_hold *turn,
		     struct kfdprof_error *error unused_arg)
{
	set_file_lock(turn->fd, F_UNLCK);
	return 0;
}

const struct kp_hold_type kp_turn = {
	.name = "collector's turn",
	.kind = KP_HOLD_TURN,
	.per_partition = true,
	.take = take_turn,
	.drop = drop_turn,
};

bool kp_turn_is_taken(const struct kfdprof_gpu *gpu, int render_fd)
{
	struct flock whole_file = { .l_type = F_WRLCK, .l_whence = SEEK_SET };
	struct kp_hold ours;

	return !kp_hold_peek(gpu, KP_HOLD_TURN, &ours) &&
	       !fcntl(render_fd, F_OFD_GETLK, &whole_file) && whole_file.l_type != F_UNLCK;
}
