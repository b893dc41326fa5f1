"""The bundled models. Each is registered by an entry point, like anyone else's."""
