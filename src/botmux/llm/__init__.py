"""An optional LLM, which writes wordings and picks among candidates. Customers never read its words."""
