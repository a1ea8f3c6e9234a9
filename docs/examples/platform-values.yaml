domain: shop.example.com
region: eu-west
