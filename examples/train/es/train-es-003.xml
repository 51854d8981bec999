<author lang="es"><documents>
<document><![CDATA[lluvia noche lluvia laburo en hoy 🎈 largo mañana :)]]></document>
<document><![CDATA[mi el mi con che #alfa hoy !!!]]></document>
<document><![CDATA[che #alfa mi largo mi mi otra muy tren :(]]></document>
<document><![CDATA[noche laburo hoy largo zag viejo :(]]></document>
<document><![CDATA[muy vale tren largo 🌵 noche mi :)]]></document>
<document><![CDATA[camión el mi tren viejo lluvia otra 🌵 la :)]]></document>
<document><![CDATA[bondi nuevo amigo zag el tan otra noche hoy !!!]]></document>
<document><![CDATA[en viejo hoy 🌵 laburo nuevo casa largo tren @demo]]></document>
<document><![CDATA[trabajo zig hoy nuevo tan trabajo en viejo laburo mi :(]]></document>
<document><![CDATA[zig amigo lluvia órale lluvia mi trabajo https://example.org/p]]></document>
</documents></author>
