"""Knowledge bases of QnA Maker, and of its successor in Azure AI Language."""
