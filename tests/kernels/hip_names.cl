// SPDX-License-Identifier: MIT
/* Namesakes of kernels of HIP's own that neither HIP 6.3 nor 7.2 can be made to launch. */

kernel void __amd_rocclr_batchMemOp(global void *items, unsigned int count)
{
}
