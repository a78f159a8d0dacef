"""Programs that are copied into the sandbox and run beside an exhibit. The product never imports them."""
