; SPDX-License-Identifier: MIT
; What is new in gfx1250, and each way in which its instructions grow.
	.text
	.globl	start
	.type	start,@function
start:
	s_set_vgpr_msb 0x41
	s_mov_b64 s[0:1], 0x123456789abcdef
	s_add_nc_u64 s[0:1], s[2:3], 0x1000000001
	s_fmaak_f32 s0, s1, s2, 0x40490fdb
	s_setreg_imm32_b32 hwreg(HW_REG_WAVE_MODE), 0x12345
	v_mov_b64 v[0:1], 0x123456789abcdef
	v_mov_b64_e64 v[0:1], v[2:3]
	v_add_f64 v[0:1], 0x3ff123456789abcd, v[2:3]
	v_cmp_lt_f64 vcc_lo, 0x3ff123456789abcd, v[2:3]
	v_fmaak_f64 v[0:1], v[2:3], v[4:5], 0x3ff123456789abcd
	v_fmamk_f64 v[0:1], v[2:3], 0x3ff123456789abcd, v[4:5]
	v_fma_f32 v0, v1, 0x12345678, v3
	v_fma_f32_e64_dpp v0, v1, v2, v3 dpp8:[7,6,5,4,3,2,1,0]
	v_add_f32_dpp v0, v1, v2 quad_perm:[1,0,3,2]
	v_dual_fmaak_f32 v0, v1, v2, 0x42280000 :: v_dual_mov_b32 v3, v4
	v_dual_fma_f32 v0, v1, v2, v3 :: v_dual_add_f32 v5, v6, v7
	v_wmma_f32_16x16x32_f16 v[16:23], v[0:7], v[8:15], v[16:23]
	v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2
	v_wmma_scale16_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v[2:3], v[4:5]
	v_wmma_scale_f32_32x16x128_f4 v[0:15], v[16:31], v[32:39], v[40:55], v1, v2
	v_wmma_ld_scale_paired_b32 v1, v2
	tensor_load_to_lds s[0:3], s[4:11]
	tensor_store_from_lds s[0:3], s[4:11], s[12:15], s[16:19]
	tensor_save s[0:1]
	tensor_stop
	global_load_async_to_lds_b128 v1, v[2:3], off
	global_store_async_from_lds_b32 v[2:3], v1, off
	cluster_load_async_to_lds_b64 v1, v[2:3], off
	cluster_load_b32 v1, v[2:3], off
	global_prefetch_b8 v[2:3], off
	flat_prefetch_b8 v[2:3]
	global_atomic_add_u32 v0, v[2:3], v1, off th:TH_ATOMIC_RETURN
	global_atomic_add_u32 v[2:3], v1, off
	global_inv scope:SCOPE_SYS
	global_wb scope:SCOPE_SYS
	global_wbinv
	ds_atomic_async_barrier_arrive_b64 v1
	s_buffer_load_b64 s[4:5], s[0:3], 0x10
	s_wait_tensorcnt 1
	s_wait_asynccnt 2
	s_wait_xcnt 0
	s_wait_loadcnt_dscnt 0x302
	s_wait_storecnt_dscnt 0x3f01
	s_barrier_signal -1
	s_barrier_wait -1
	s_add_pc_i64 0x123456789
	s_call_i64 s[0:1], 3
	s_cbranch_scc1 -4
	s_endpgm
