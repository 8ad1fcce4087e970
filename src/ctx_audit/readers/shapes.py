from ctx_audit.shapes import as_dict, as_list, as_str

__all__ = ["as_dict", "as_list", "as_str"]
