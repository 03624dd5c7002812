require('./dist/register/main.js').register();
