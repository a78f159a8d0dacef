# The ruff checks that are run on Python. `{}` stands for ruff's own account of the fault.
F401: {category: dead_code, severity: low, message: "{}; remove the import."}
F841: {category: dead_code, severity: low, message: "{}; use it or remove it."}
F811: {category: dead_code, severity: low, message: "{}; keep one definition."}
F821: {category: correctness, message: "{}; define or import it."}
F823: {category: correctness, message: "{}; assign it first, or declare it global."}
F601: {category: correctness, message: "{}; keep one entry."}
F631: {category: correctness, message: "An assertion on a tuple always passes; remove the brackets."}
F632: {category: correctness, message: "A literal is compared by identity; use `==`."}
F507: {category: correctness, message: "{}; make them agree."}
F524: {category: correctness, message: "{}; supply them."}
B006: {category: correctness, message: "A mutable default is shared by every call; default to None."}
B012: {category: error_handling, message: "Leaving a `finally` block silences any error; move the jump out of it."}
B015: {category: correctness, message: "This comparison's result is not used; assert it, assign it or remove it."}
B023: {category: correctness, severity: low, message: "{}; pass it as an argument."}
E722: {category: error_handling, message: "A bare `except` also catches exits and interrupts; name the errors expected."}
S306: {category: security, message: "mktemp lets another process take the name first; use NamedTemporaryFile."}
