/* The functions of the runtime's core and AMD tables, in the order of ROCm 6 and later: the name
 * without "hsa_", the bytes of the result, and the bytes of each argument. All are integers,
 * pointers or handles. */
#ifndef PROF_SOURCES_HSA_RUNTIME_FUNCTIONS_H
#define PROF_SOURCES_HSA_RUNTIME_FUNCTIONS_H

/* clang-format off */
#define PROF_HSA_CORE_FUNCTIONS(X) \
    X(init, 4, "") \
    X(shut_down, 4, "") \
    X(system_get_info, 4, "48") \
    X(system_extension_supported, 4, "2228") \
    X(system_get_extension_table, 4, "2228") \
    X(iterate_agents, 4, "88") \
    X(agent_get_info, 4, "848") \
    X(queue_create, 4, "84488448") \
    X(soft_queue_create, 4, "844488") \
    X(queue_destroy, 4, "8") \
    X(queue_inactivate, 4, "8") \
    X(queue_load_read_index_scacquire, 8, "8") \
    X(queue_load_read_index_relaxed, 8, "8") \
    X(queue_load_write_index_scacquire, 8, "8") \
    X(queue_load_write_index_relaxed, 8, "8") \
    X(queue_store_write_index_relaxed, 0, "88") \
    X(queue_store_write_index_screlease, 0, "88") \
    X(queue_cas_write_index_scacq_screl, 8, "888") \
    X(queue_cas_write_index_scacquire, 8, "888") \
    X(queue_cas_write_index_relaxed, 8, "888") \
    X(queue_cas_write_index_screlease, 8, "888") \
    X(queue_add_write_index_scacq_screl, 8, "88") \
    X(queue_add_write_index_scacquire, 8, "88") \
    X(queue_add_write_index_relaxed, 8, "88") \
    X(queue_add_write_index_screlease, 8, "88") \
    X(queue_store_read_index_relaxed, 0, "88") \
    X(queue_store_read_index_screlease, 0, "88") \
    X(agent_iterate_regions, 4, "888") \
    X(region_get_info, 4, "848") \
    X(agent_get_exception_policies, 4, "848") \
    X(agent_extension_supported, 4, "28228") \
    X(memory_register, 4, "88") \
    X(memory_deregister, 4, "88") \
    X(memory_allocate, 4, "888") \
    X(memory_free, 4, "8") \
    X(memory_copy, 4, "888") \
    X(memory_assign_agent, 4, "884") \
    X(signal_create, 4, "8488") \
    X(signal_destroy, 4, "8") \
    X(signal_load_relaxed, 8, "8") \
    X(signal_load_scacquire, 8, "8") \
    X(signal_store_relaxed, 0, "88") \
    X(signal_store_screlease, 0, "88") \
    X(signal_wait_relaxed, 8, "84884") \
    X(signal_wait_scacquire, 8, "84884") \
    X(signal_and_relaxed, 0, "88") \
    X(signal_and_scacquire, 0, "88") \
    X(signal_and_screlease, 0, "88") \
    X(signal_and_scacq_screl, 0, "88") \
    X(signal_or_relaxed, 0, "88") \
    X(signal_or_scacquire, 0, "88") \
    X(signal_or_screlease, 0, "88") \
    X(signal_or_scacq_screl, 0, "88") \
    X(signal_xor_relaxed, 0, "88") \
    X(signal_xor_scacquire, 0, "88") \
    X(signal_xor_screlease, 0, "88") \
    X(signal_xor_scacq_screl, 0, "88") \
    X(signal_exchange_relaxed, 8, "88") \
    X(signal_exchange_scacquire, 8, "88") \
    X(signal_exchange_screlease, 8, "88") \
    X(signal_exchange_scacq_screl, 8, "88") \
    X(signal_add_relaxed, 0, "88") \
    X(signal_add_scacquire, 0, "88") \
    X(signal_add_screlease, 0, "88") \
    X(signal_add_scacq_screl, 0, "88") \
    X(signal_subtract_relaxed, 0, "88") \
    X(signal_subtract_scacquire, 0, "88") \
    X(signal_subtract_screlease, 0, "88") \
    X(signal_subtract_scacq_screl, 0, "88") \
    X(signal_cas_relaxed, 8, "888") \
    X(signal_cas_scacquire, 8, "888") \
    X(signal_cas_screlease, 8, "888") \
    X(signal_cas_scacq_screl, 8, "888") \
    X(isa_from_name, 4, "88") \
    X(isa_get_info, 4, "8448") \
    X(isa_compatible, 4, "888") \
    X(code_object_serialize, 4, "888888") \
    X(code_object_deserialize, 4, "8888") \
    X(code_object_destroy, 4, "8") \
    X(code_object_get_info, 4, "848") \
    X(code_object_get_symbol, 4, "888") \
    X(code_symbol_get_info, 4, "848") \
    X(code_object_iterate_symbols, 4, "888") \
    X(executable_create, 4, "4488") \
    X(executable_destroy, 4, "8") \
    X(executable_load_code_object, 4, "8888") \
    X(executable_freeze, 4, "88") \
    X(executable_get_info, 4, "848") \
    X(executable_global_variable_define, 4, "888") \
    X(executable_agent_global_variable_define, 4, "8888") \
    X(executable_readonly_variable_define, 4, "8888") \
    X(executable_validate, 4, "88") \
    X(executable_get_symbol, 4, "888848") \
    X(executable_symbol_get_info, 4, "848") \
    X(executable_iterate_symbols, 4, "888") \
    X(status_string, 4, "48") \
    X(extension_get_name, 4, "28") \
    X(system_major_extension_supported, 4, "2288") \
    X(system_get_major_extension_table, 4, "2288") \
    X(agent_major_extension_supported, 4, "28288") \
    X(cache_get_info, 4, "848") \
    X(agent_iterate_caches, 4, "888") \
    X(signal_silent_store_relaxed, 0, "88") \
    X(signal_silent_store_screlease, 0, "88") \
    X(signal_group_create, 4, "48488") \
    X(signal_group_destroy, 4, "8") \
    X(signal_group_wait_any_scacquire, 4, "888488") \
    X(signal_group_wait_any_relaxed, 4, "888488") \
    X(agent_iterate_isas, 4, "888") \
    X(isa_get_info_alt, 4, "848") \
    X(isa_get_exception_policies, 4, "848") \
    X(isa_get_round_method, 4, "8448") \
    X(wavefront_get_info, 4, "848") \
    X(isa_iterate_wavefronts, 4, "888") \
    X(code_object_get_symbol_from_name, 4, "8888") \
    X(code_object_reader_create_from_file, 4, "48") \
    X(code_object_reader_create_from_memory, 4, "888") \
    X(code_object_reader_destroy, 4, "8") \
    X(executable_create_alt, 4, "4488") \
    X(executable_load_program_code_object, 4, "8888") \
    X(executable_load_agent_code_object, 4, "88888") \
    X(executable_validate_alt, 4, "888") \
    X(executable_get_symbol_by_name, 4, "8888") \
    X(executable_iterate_agent_symbols, 4, "8888") \
    X(executable_iterate_program_symbols, 4, "888")

#define PROF_HSA_AMD_FUNCTIONS(X) \
    X(amd_coherency_get_type, 4, "88") \
    X(amd_coherency_set_type, 4, "84") \
    X(amd_profiling_set_profiler_enabled, 4, "84") \
    X(amd_profiling_async_copy_enable, 4, "1") \
    X(amd_profiling_get_dispatch_time, 4, "888") \
    X(amd_profiling_get_async_copy_time, 4, "88") \
    X(amd_profiling_convert_tick_to_system_domain, 4, "888") \
    X(amd_signal_async_handler, 4, "84888") \
    X(amd_async_function, 4, "88") \
    X(amd_signal_wait_any, 4, "4888848") \
    X(amd_queue_cu_set_mask, 4, "848") \
    X(amd_memory_pool_get_info, 4, "848") \
    X(amd_agent_iterate_memory_pools, 4, "888") \
    X(amd_memory_pool_allocate, 4, "8848") \
    X(amd_memory_pool_free, 4, "8") \
    X(amd_memory_async_copy, 4, "88888488") \
    X(amd_memory_async_copy_on_engine, 4, "8888848841") \
    X(amd_memory_copy_engine_status, 4, "888") \
    X(amd_agent_memory_pool_get_info, 4, "8848") \
    X(amd_agents_allow_access, 4, "4888") \
    X(amd_memory_pool_can_migrate, 4, "888") \
    X(amd_memory_migrate, 4, "884") \
    X(amd_memory_lock, 4, "88848") \
    X(amd_memory_unlock, 4, "8") \
    X(amd_memory_fill, 4, "848") \
    X(amd_interop_map_buffer, 4, "48448888") \
    X(amd_interop_unmap_buffer, 4, "8") \
    X(amd_image_create, 4, "888848") \
    X(amd_pointer_info, 4, "88888") \
    X(amd_pointer_info_set_userdata, 4, "88") \
    X(amd_ipc_memory_create, 4, "888") \
    X(amd_ipc_memory_attach, 4, "88488") \
    X(amd_ipc_memory_detach, 4, "8") \
    X(amd_signal_create, 4, "84888") \
    X(amd_ipc_signal_create, 4, "88") \
    X(amd_ipc_signal_attach, 4, "88") \
    X(amd_register_system_event_handler, 4, "88") \
    X(amd_queue_intercept_create, 4, "84488448") \
    X(amd_queue_intercept_register, 4, "888") \
    X(amd_queue_set_priority, 4, "84") \
    X(amd_memory_async_copy_rect, 4, "8888884488") \
    X(amd_runtime_queue_create_register, 4, "88") \
    X(amd_memory_lock_to_pool, 4, "8884848") \
    X(amd_register_deallocation_callback, 4, "888") \
    X(amd_deregister_deallocation_callback, 4, "88") \
    X(amd_signal_value_pointer, 4, "88") \
    X(amd_svm_attributes_set, 4, "8888") \
    X(amd_svm_attributes_get, 4, "8888") \
    X(amd_svm_prefetch_async, 4, "888488") \
    X(amd_spm_acquire, 4, "8") \
    X(amd_spm_release, 4, "8") \
    X(amd_spm_set_dest_buffer, 4, "888888") \
    X(amd_queue_cu_get_mask, 4, "848") \
    X(amd_portable_export_dmabuf, 4, "8888") \
    X(amd_portable_close_dmabuf, 4, "4") \
    X(amd_vmem_address_reserve, 4, "8888") \
    X(amd_vmem_address_free, 4, "88") \
    X(amd_vmem_handle_create, 4, "88488") \
    X(amd_vmem_handle_release, 4, "8") \
    X(amd_vmem_map, 4, "88888") \
    X(amd_vmem_unmap, 4, "88") \
    X(amd_vmem_set_access, 4, "8888") \
    X(amd_vmem_get_access, 4, "888") \
    X(amd_vmem_export_shareable_handle, 4, "888") \
    X(amd_vmem_import_shareable_handle, 4, "48") \
    X(amd_vmem_retain_alloc_handle, 4, "88") \
    X(amd_vmem_get_alloc_properties_from_handle, 4, "888") \
    X(amd_agent_set_async_scratch_limit, 4, "88") \
    X(amd_queue_get_info, 4, "848") \
    X(amd_vmem_address_reserve_align, 4, "88888") \
    X(amd_enable_logging, 4, "88")

#define PROF_HSA_FUNCTIONS(X) PROF_HSA_CORE_FUNCTIONS(X) PROF_HSA_AMD_FUNCTIONS(X)
#define PROF_HSA_ENUMERATOR(name, result, arguments) PROF_HSA_FN_##name,

enum prof_hsa_function {
    PROF_HSA_FUNCTIONS(PROF_HSA_ENUMERATOR)
    PROF_HSA_FUNCTION_COUNT,
    PROF_HSA_FIRST_AMD_FUNCTION = PROF_HSA_FN_amd_coherency_get_type
};
/* clang-format on */

#endif
