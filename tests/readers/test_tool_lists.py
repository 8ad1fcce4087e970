from support import findings, write


def test_a_file_with_one_bare_tool_is_not_all_that_is_offered(project):
    for name, description in [("edit_file", "Call the `read_file` tool first."), ("list_files", "Lists a folder.")]:
        write(f"tools/{name}.json", {"name": name, "description": description, "input_schema": {"type": "object"}})
    assert not findings("clash/missing-tool")
    write("ctx-audit.yaml", "contexts:\n  editor: {tools: tools/*.json}\n")
    assert findings("clash/missing-tool")
