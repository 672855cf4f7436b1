/* SPDX-License-Identifier: MIT */
/*
 * libkfdprof-kmt: the queue interface on libhsakmt, for processes that have no ROCr. In one that
 * has, use kfdprof_hsa_queue_open(): the kernel lets only one of the two own a GPU's address space.
 */
#ifndef KFDPROF_KMT_H
#define KFDPROF_KMT_H

#include <kfdprof/gpu.h>
#include <kfdprof/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

/**
 * kfdprof_kmt_queue_open() - create an AQL queue on @gpu
 * @gpu: borrowed; must outlive the queue
 * @out: release with kfdprof_kmt_queue_close()
 *
 * The first call loads libhsakmt: the file that KFDPROF_HSAKMT names; else the copy made from
 * ROCm's static archive when kfdprof was built; else the system's.
 *
 * Return: 0; -ELIBACC if there is no libhsakmt; -ELIBBAD if it is too old for @gpu. After those two
 * nothing has been opened, so ROCr may be tried instead. Otherwise -ENODEV, -EBUSY in a process
 * that runs ROCr, or -EIO.
 */
int kfdprof_kmt_queue_open(struct kfdprof_gpu *gpu, struct kfdprof_queue **out,
			   struct kfdprof_error *error);

/**
 * kfdprof_kmt_queue_close() - destroy the queue, even a hung one. NULL is harmless.
 *
 * Release its buffers first. A queue may be opened again afterwards.
 */
void kfdprof_kmt_queue_close(struct kfdprof_queue *queue);

#ifdef __cplusplus
}
#endif
#endif
