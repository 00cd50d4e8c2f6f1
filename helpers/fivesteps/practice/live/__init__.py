"""Gemini's Live API: a script played over one WebSocket, in place of requests."""
